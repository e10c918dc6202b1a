"""The words that name a secret, in the languages that people log in with, and the words that are none."""

# These mean a password wherever they stand. Lower case, and endings may follow.
FOREIGN = (
    "passwort|kennwort|geheimzahl|mot de passe|code secret|contraseña|contrasena|contrasenya|contrasinal"
    "|palavra-passe|senha|wachtwoord|wagwoord|lösenord|adgangskode|kodeord|passord|lykilorð|salasana|hasło"
    "|haslo|heslo|jelszó|jelszo|parolă|şifre|sifre|lozinka|geslo|slaptažodis|parool|pasahitza|fjalëkalim"
    "|kata sandi|kata laluan|mật khẩu|mat khau|nenosiri|пароль|пароля|парола|лозинка|пин-код|құпиясөз"
    "|κωδικός πρόσβασης|κωδικό πρόσβασης|συνθηματικό|كلمة المرور|كلمة السر|كلمة مرور|رمز عبور|گذرواژه|پاس ورڈ"
    "|סיסמה|סיסמא|पासवर्ड|পাসওয়ার্ড|கடவுச்சொல்|పాస్‌వర్డ్|รหัสผ่าน|პაროლი|գաղտնաբառ"
    "|パスワード|パスコード|暗証番号|비밀번호|비밀 번호|암호"
)
CHINESE = "密码|密碼|口令|验证码|驗證碼|校验码|动态码|授权码|提取码|安全码"
# A code that is sent to a person. Its value has digits.
CODES = (
    "(?:verification|security|authentication|authenticator|authorization|auth|access|login|sign-in|one.time"
    "|2fa|mfa|sms|recovery|backup|unlock) code|bestätigungscode|sicherheitscode|verifizierungscode"
    "|code de (?:vérification|sécurité)|código de (?:verificación|verificação|seguridad|segurança)"
    "|codice di (?:verifica|sicurezza)|verificatiecode|код подтверждения"
    "|認証コード|確認コード|인증번호|인증 코드"
)

# What a sentence or a screen says next, where a password could stand.
NO_VALUES = frozenset(
    """a an the not no now too very also still already being in on at for to that what this your my our it
    its if as and or so then only just long short weak strong wrong right correct incorrect invalid valid
    empty blank set reset sent shown hidden known unknown lost kept visible case case-sensitive optional
    mandatory necessary secure safe simple same different new old ok good bad due about out up true false
    none null nil yes enter type click use leave must should please forgotten given written ready available
    present there here one less more longer shorter complex active off done complete successful
    required needed missing changed expired expiring saved stored updated protected encrypted hashed masked
    accepted rejected denied entered typed filled provided disabled enabled locked unchanged displayed
    confirmed verified used removed cleared generated requested redacted omitted compromised working pending
    loading failing failed matching unavailable acceptable editable readable usually probably likely
    currently always never often actually really definitely automatically successfully simply easy hard
    important sensitive private fine okay where how when why which who with without from by under inside
    their his her them they you we i is are was will can cannot may each every any some all both something
    anything nothing text value values data details credentials characters digits numbers letters again
    password passwords passcode username email login log sign submit cancel confirm continue next back show
    hide forgot remember change save sorry error warning permission access retype re-enter repeat minimum
    maximum min max str string int bool bytes return pass raise undefined required! see ask choose select
    create press open check try field box input textbox prompt first last once twice before after
    carefully slowly manually directly tab autofill
    falsch erforderlich ungültig mindestens bitte obligatoire requis incorrecta incorrecto obligatoria
    obligatorio mínimo incorreta obrigatória неверный обязательно не минимум""".split()
)
# These end a sentence about a password. After a colon they may well be one.
SENTENCE_ENDS = frozenset(
    """unique alphanumeric numeric random default protection authentication encryption manager recovery dialog
    fields boxes proceed unlock finish expire""".split()
)
